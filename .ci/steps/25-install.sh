# The package works where a user installs it: from a tarball with no scripts, and from a git URL.
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
npm pack --silent --pack-destination "$work" >/dev/null

try() {
  mkdir "$work/$1" && cd "$work/$1"
  npm init -y >/dev/null
  npm install --silent "${@:2}"
  npx --no authguard demo | tail -n 1
}
try git "git+file://$root"
try tarball --ignore-scripts "$work"/*.tgz

# The manual's TypeScript compiles against the packed types.
sed -n '/^```ts$/,/^```$/{/^```/!p}' "$root/docs/library.md" >driver.mts
test -s driver.mts
"$root/node_modules/.bin/tsc" --noEmit --strict --skipLibCheck --module nodenext --types node --typeRoots "$root/node_modules/@types" driver.mts
