npm run lint
npm run lint:package
