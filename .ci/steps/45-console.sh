# The console in a real browser, with its virtual authenticator and axe.
command -v chromium >/dev/null || { apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium; }
npm run build
npx vitest run --project peers test/peers/console.test.ts test/peers/console-demo.test.ts
