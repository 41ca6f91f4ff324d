name: stories

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  library:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with: { distribution: temurin, java-version: 17, cache: maven }
      - run: ./mvnw -B -Plint test
      - run: ./mvnw -B verify -Pchecks

  examples:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with: { distribution: temurin, java-version: 17, cache: maven }
      - run: .ci/examples

  released:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with: { fetch-depth: 0 }
      - uses: actions/setup-java@v5
        with: { distribution: temurin, java-version: 17, cache: maven }
      - run: .ci/released

  stories:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        version: [14, 15, 16, 17, 18, 19]
        story: [ScanMethodsIT, IndexesIT, WritesIT, DurabilityIT, SortsAndWorkersIT, QueryGuardsIT, JooqIT, FindingsIT, SqlStoriesIT]
        include:
          - { version: 17, story: 'ScanChoiceIT,ScanCostsIT,ReadAheadIT,EvictionMatrixIT' }
          - { version: 18, story: 'ScanChoiceIT,ScanCostsIT,ReadAheadIT,EvictionMatrixIT' }
          - { version: 19, story: 'ScanChoiceIT,ScanCostsIT,ReadAheadIT,EvictionMatrixIT' }
          - { version: 18, story: BuildComparisonIT }
          - { version: 18, story: StandInIT }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with: { distribution: temurin, java-version: 17, cache: maven }
      - if: ${{ matrix.story == 'BuildComparisonIT' }}
        run: sudo apt-get update && sudo apt-get install -y valgrind
      - if: ${{ matrix.story == 'StandInIT' }}
        uses: mamba-org/setup-micromamba@v2
        with: { environment-name: clients, create-args: postgresql=18.6 }
      - if: ${{ matrix.story == 'StandInIT' }}
        run: echo "$MAMBA_ROOT_PREFIX/envs/clients/bin" >>"$GITHUB_PATH"
      - run: ./mvnw -B verify -DskipUnitTests -Dit.test=${{ matrix.story }} -Dplanfacts.version=${{ matrix.version }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: allure-${{ matrix.version }}-${{ matrix.story }}
          path: allure-results
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.version }}-${{ matrix.story }}
          path: target/results

  report:
    needs: stories
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with: { distribution: temurin, java-version: 17, cache: maven }
      - uses: actions/download-artifact@v5
        with:
          pattern: allure-*
          merge-multiple: true
          path: allure-results
      - run: ./mvnw -B dependency:unpack@report exec:exec@report
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: target/allure-report/index.html
