import { openSimulator } from '../simulation.ts';
import type { OpenDriver } from './registry.ts';

export const openDriver: OpenDriver = ({ site, folder, url, realTime }) =>
  openSimulator({ site, folder, url, realTime });
