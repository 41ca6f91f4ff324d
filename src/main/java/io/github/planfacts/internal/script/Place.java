package io.github.planfacts.internal.script;

import io.github.planfacts.SetupException;
import java.nio.file.Path;

/** A line of a file, counted from 1. */
public record Place(Path file, long line) {
  Place plus(long lines) {
    return new Place(file, line + lines);
  }

  SetupException error(String causeAndRemedy) {
    return new SetupException("Could not load " + this + ": " + causeAndRemedy);
  }

  @Override
  public String toString() {
    return file + ", line " + line;
  }
}
