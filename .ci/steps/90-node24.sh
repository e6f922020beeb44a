# The same tests on Node 24.
test -x .cache/node24/bin/node || micromamba create --quiet --yes --prefix "$PWD/.cache/node24" --channel conda-forge nodejs=24
PATH=$PWD/.cache/node24/bin:$PATH
node --version | grep '^v24\.'
npm test
