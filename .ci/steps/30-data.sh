npm run test:data
