import { MemoryStore } from '../../src/store/memory.ts';
import { storeContract } from '../support/store-contract.ts';

storeContract('MemoryStore', async () => {
  const store = new MemoryStore();
  return async () => store;
});
