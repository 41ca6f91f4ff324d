package io.github.planfacts.audit.waste;

/** An amount of work, in the two counters that are the same on every machine. */
public record Cost(double rows, double buffers) {
  public static final Cost NONE = new Cost(0, 0);

  /** How many times cheaper a fix has to make a statement. */
  public static final double GAIN = 5;

  /** A buffer takes about as long as this many rows. */
  private static final double BUFFER_IN_ROWS = 10;

  public Cost plus(Cost other) {
    return new Cost(rows + other.rows, buffers + other.buffers);
  }

  public Cost times(double factor) {
    return new Cost(rows * factor, buffers * factor);
  }

  public Cost atLeast(Cost other) {
    return new Cost(Math.max(rows, other.rows), Math.max(buffers, other.buffers));
  }

  /** The greater of its shares of the rows and of the buffers. */
  public double shareOf(Cost whole) {
    return Math.max(rows / Math.max(whole.rows, 1), buffers / Math.max(whole.buffers, 1));
  }

  public double weight() {
    return rows + BUFFER_IN_ROWS * buffers;
  }

  /**
   * Whether it is a fifth of the other. Rows are cheap, so where the buffers do not fall as far,
   * the two gains have to be fivefold in their geometric mean.
   */
  public boolean isFarBelow(Cost other) {
    boolean byBuffers = GAIN * buffers <= other.buffers;
    boolean byRows =
        GAIN * GAIN * rows * buffers <= other.rows * other.buffers
            && GAIN * (rows + buffers) <= other.rows + other.buffers;
    double leastGainInWeight = buffers <= 1.5 * other.buffers ? 1.5 : GAIN;
    return (byBuffers || byRows) && leastGainInWeight * weight() <= other.weight();
  }
}
