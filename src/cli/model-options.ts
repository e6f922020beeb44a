import { type Command, Option } from 'commander';
import { type Endpoint, endpointOf, MODEL_APIS, variableOf } from '../llm/endpoint.ts';
import { refusePlainHttp } from '../protocols/loopback.ts';

/** Adds `--model` and its companions. A command with a second model calls this again with another `flag`. */
export function addModelOptions(command: Command, flag = 'model', purpose = 'the model to ask'): Command {
  const option = (name: string, value: string, description: string): Option =>
    new Option(`--${name} <${value}>`, description).env(variableOf(name));
  return command
    .addOption(option(flag, 'name', `${purpose}; its key, if any, goes in ${variableOf(`${flag}-key`)}`))
    .addOption(option(`${flag}-url`, 'url', 'its endpoint, such as http://127.0.0.1:8080/v1'))
    .addOption(option(`${flag}-api`, 'api', `${MODEL_APIS.join(' (the default) or ')}`))
    .addOption(option(`${flag}-timeout`, 'seconds', 'for each try; 120 by default'));
}

/** The endpoint that a command's options name. Throws `InputError` if they name none. */
export function endpointIn(options: object, flag = 'model'): Endpoint {
  const read = (name: string): string | undefined =>
    (options as Record<string, string | undefined>)[new Option(`--${name}`).attributeName()] || undefined;
  const [url, api, timeout] = ['url', 'api', 'timeout'].map((part) => read(`${flag}-${part}`));
  const endpoint = endpointOf({ model: read(flag), url, api, timeout }, flag);
  if (endpoint.key) refusePlainHttp(endpoint.url, 'a model with a key');
  return endpoint;
}
