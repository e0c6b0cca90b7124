# For .github/workflows/. Set the repository variable APOLOM_URL to where Apolom's source is.
name: requirements
on: [push, pull_request]

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - run: cargo install --locked --git "$APOLOM_URL" apolom-cli --root .
        env:
          APOLOM_URL: ${{ vars.APOLOM_URL }}
      - uses: actions/upload-artifact@v4
        with: { name: apolom, path: bin }

  shard:
    needs: build
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix: { shard: [1, 2, 3, 4] }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: apolom, path: bin }
      - run: chmod +x bin/* && sudo apt-get update && sudo apt-get install -y --no-install-recommends scilab
      - run: bin/apolom run --shard ${{ matrix.shard }}/4 --json shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v4
        if: always()
        with: { name: "shard-${{ matrix.shard }}", path: "shard-*.json" }

  report:
    needs: shard
    if: always()
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: chmod +x apolom && ./apolom merge shard-*.json --junit report.xml --html report.html
      - uses: actions/upload-artifact@v4
        if: always()
        with: { name: report, path: "report.*" }
