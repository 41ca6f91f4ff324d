package io.github.planfacts.cli;

/** How a command ends, the gravest first. The codes suit {@code git bisect run}. */
enum Exit {
  BROKEN(1),
  WRONG(2),
  NO_SERVER(125),
  FINE(0);

  final int code;

  Exit(int code) {
    this.code = code;
  }
}
