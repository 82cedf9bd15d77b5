# Sourced by the checks. Gives them a scratch folder, a free port, and a server that ends with them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
scratch=$(mktemp -d)
free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}
port=$(free_port)
url=http://127.0.0.1:$port
server=

stop_server() {
  [ -z "$server" ] || { kill -- "-$server" 2>/dev/null || true; wait "$server" || true; }
  while curl -s -o /dev/null "http://127.0.0.1:$port/health/live"; do sleep 0.2; done
  server=
}
clean_up() {
  stop_server
  rm -rf "$scratch"
}
trap clean_up EXIT

start_server() {
  SQERR_PORT=$port setsid "$@" >"$scratch/server.log" 2>&1 &
  server=$!
  for _ in $(seq 300); do
    curl -sf -o /dev/null "$url/health/ready" && return
    sleep 0.2
  done
  cat "$scratch/server.log"
  return 1
}

check_answers() {
  curl -sf -H 'Content-Type: application/json' -d '{"y_true": [3, 5], "y_pred": [1, 5]}' \
    "$url/v1/score" | grep -F '"mse":2.0' >/dev/null
  curl -sf -H 'Content-Type: text/csv' -H 'Accept: text/html' --data-binary $'y_true,y_pred\n1,2' \
    "$url/v1/evaluate" | grep -F 'Worst rows' >/dev/null
  curl -sf "$url/openapi.yaml" | cmp - openapi.yaml
  curl -sf -o /dev/null "$url/docs"
  curl -sf -o /dev/null "$url/docs/swagger-ui-bundle.js"
  if [ -f ../shared/acceptance/check.py ]; then
    python3 ../shared/acceptance/check.py "$url" core nist tables evaluate fits
  fi
}

use_docs_page() {
  in_browser docs-page.mjs "$1" "$(command -v chromium)"
}

# Runs a script of this folder in the scratch folder, with its arguments. Later releases of
# Playwright send a command that Firefox ESR lacks.
in_browser() {
  cp scripts/*.mjs "$scratch"
  (cd "$scratch" && { [ -d node_modules ] || npm install --silent playwright-core@1.60; } && node "$@")
}
