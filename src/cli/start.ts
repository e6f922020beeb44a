#!/usr/bin/env node
import { useCodeCache } from './code-cache.ts';

useCodeCache();
void import('./main.ts');
