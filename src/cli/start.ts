#!/usr/bin/env node
import { useCodeCache } from './code-cache.ts';

// Bytecode for functions that never run would cost a served gate 2 MB for as long as it lives.
if (process.argv[2] !== 'serve') useCodeCache();
void import('./main.ts');
