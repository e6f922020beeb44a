import { pathToFileURL } from 'node:url';

const [file, settings] = process.argv.slice(2);
const { Bench } = await import(new URL('measure.js', pathToFileURL(file)));
const { default: suite } = await import(pathToFileURL(file));
await suite(new Bench(JSON.parse(settings), (figure) => process.send(figure)));
process.disconnect();
