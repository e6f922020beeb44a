# The official Python MCP client, the MCP conformance suite, a third party's MCP server, CPython and TLS.
peers=.cache/mcp
command -v curl >/dev/null || { apt-get update -qq && apt-get install -y -qq curl; }
mkdir -p $peers
[ -d $peers/python ] || python3 -m venv $peers/python
$peers/python/bin/pip install --quiet --disable-pip-version-check mcp==2.4.1
npm install --prefix $peers --ignore-scripts --no-audit --no-fund --loglevel error \
  @modelcontextprotocol/conformance@0.1.16 @modelcontextprotocol/server-everything@2026.8.31
npm run --silent build
npx vitest run --project peers test/peers/mcp.test.ts test/peers/http.test.ts test/peers/cpython.test.ts test/peers/manual.test.ts
