# Fails each read and each sync of the SQLite store in turn.
command -v strace >/dev/null || { apt-get update -qq && apt-get install -y -qq strace; }
npm run build
npx vitest run --project peers test/peers/disk-faults.test.ts
