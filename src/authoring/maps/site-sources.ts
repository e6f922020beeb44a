import type { Site } from '../../world/site.ts';
import type { Document } from '../reader/document.ts';

/** Where each site was written. Maps are read later, and a place that they contradict is then named with its line. */
export const siteSources = new WeakMap<Site, Document>();
