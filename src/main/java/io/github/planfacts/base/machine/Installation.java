package io.github.planfacts.base.machine;

import java.nio.file.Path;
import java.util.Map;

/** A folder with PostgreSQL's programs, and the details that tell a reader which build it is. */
public record Installation(Path home, Map<String, String> provenance) {}
