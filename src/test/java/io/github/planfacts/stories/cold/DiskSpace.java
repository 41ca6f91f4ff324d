package io.github.planfacts.stories.cold;

import io.github.planfacts.junit.Story;
import io.github.planfacts.sql.PgSession;

/** Stops a run at the published sizes before it fills the server's disk. */
final class DiskSpace {
  private DiskSpace() {}

  /** Asks the server, whose disk may be a container's. */
  static void require(PgSession db, long gigabytes) {
    db.execute("CREATE TEMPORARY TABLE disk (free_blocks bigint, block_size bigint)");
    db.execute("COPY disk FROM PROGRAM 'stat -f -c %a,%S .' (FORMAT csv)");
    long free = db.number("SELECT free_blocks * block_size / 1000000000 FROM disk");
    db.execute("DROP TABLE disk");
    Story.require(
        free >= gigabytes,
        "planfacts.scale=full needs %s GB more, and the server's disk has %s GB free. Free some, or choose another disk with -Dplanfacts.workDir=DIR."
            .formatted(gigabytes, free));
  }
}
