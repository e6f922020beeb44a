# Fails, delays or kills a real gate process at a sample of its writes to SQLite.
command -v strace >/dev/null || { apt-get update -qq && apt-get install -y -qq strace; }
npm run build
npx vitest run --project peers test/peers/gate-on-bad-disk.test.ts
