name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-24.04
    # .ci/run installs Debian's packages, and the runner's own MySQL would clash with MariaDB.
    container:
      image: debian:bookworm
      options: --init
    env:
      LANG: C.UTF-8
    timeout-minutes: 45
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
        with:
          # .ci/release builds the last release from its commit.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: /root/.m2/repository
          key: maven-${{ hashFiles('**/pom.xml') }}
          restore-keys: maven-
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-reports
          path: |
            */target/surefire-reports/
            */*/target/surefire-reports/
            delay-test/checks/target/invoker/hosts/build.log
            delay-test/checks/target/invoker/hosts/*/target/surefire-reports/
