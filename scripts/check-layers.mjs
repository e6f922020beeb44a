import { readdirSync } from 'node:fs';
import { cruise } from 'dependency-cruiser';
import config from '../.dependency-cruiser.cjs';

const { output } = await cruise(['src'], { ...config.options, validate: true, ruleSet: config });
const { violations, totalCruised, totalDependenciesCruised } = output.summary;
const sources = readdirSync('src', { recursive: true }).filter((path) => /\.tsx?$/.test(path)).length;

for (const { rule, from, to } of violations) console.error(`${rule.name}: ${from} imports ${to}`);
console.log(`Checked ${totalDependenciesCruised} imports in ${totalCruised} modules (${sources} source files).`);

// With a compiler that it does not support, dependency-cruiser reads nothing and reports no fault.
const sawEverything = totalCruised >= sources && totalDependenciesCruised > 0;
if (!sawEverything) console.error('The layer check did not see every module.');
process.exitCode = sawEverything && violations.length === 0 ? 0 : 1;
