# Go's transparency-log code checks our checkpoints and proofs, and a real witness cosigns them.
command -v ssh-agent >/dev/null || { apt-get update -qq && apt-get install -y -qq openssh-client; }
export GOBIN="$PWD/.cache/tlog"
go -C test/peers/sumdb install .
go install filippo.io/torchwood/cmd/{litewitness,witnessctl}@v0.11.0
npm run --silent build
npx vitest run --project peers test/peers/sumdb.test.ts test/peers/litewitness.test.ts test/peers/audit-manual.test.ts
