package io.github.planfacts.server;

/**
 * Frees the shared memory of a postmaster that was killed. PostgreSQL does that itself when it next
 * starts on the same directory, so the directory is started once more before it is deleted. Windows
 * frees the memory with the last process.
 */
final class SharedMemory {
  // A script for sh, with the data directory as $0. It does nothing after a normal stop.
  // Without its WAL, the server exits right after it has freed the memory, and skips recovery. It
  // refuses to start while a backend of the dead server is alive, and a busy backend lives until
  // its query ends.
  static final String RELEASE =
      """
      cd "$0" && test -e postmaster.pid || exit 0
      postgres=$(sed 's/ "-.*//' postmaster.opts)
      for process in /proc/[0-9]*; do
        test $process/cwd -ef . && test $process/exe -ef "$postgres" && kill -KILL ${process#/proc/}
      done
      rm -rf postmaster.pid pg_wal
      for attempt in 1 2 3 4 5 6 7 8 9 10; do
        LC_ALL=C "$postgres" --single -D . -c lc_messages=C </dev/null 2>&1 | grep 'still in use' || break
        sleep 1
      done
      """;

  private SharedMemory() {}
}
