package io.github.planfacts.suite.recording;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One distinct statement of the application, with all that was noted of its executions. */
public final class RecordedStatement {
  private static final int MOST_SHAPES = 256;
  private static final double SHALLOW = 100;
  private static final double DEEPER = 1.25;

  private final String text;
  private final String pattern;
  private final Map<String, Usage.Counter> byShape = new HashMap<>(2);
  private final SeenValues values = new SeenValues();
  private final Map<Site, Repeats> repeats = new HashMap<>(0);
  private double deepestOffset = SHALLOW;
  private volatile boolean valuesMayMatter = true;
  private volatile boolean valuesAreKnownToMatter;
  private volatile boolean hasSample;
  private volatile boolean missedShapes;
  private volatile boolean missedValues;

  /**
   * An N+1.
   *
   * @param loop the line that repeats it, or else the line that runs it
   * @param most how often one call ran it
   */
  public record Repetition(Site loop, int most, Usage usage) {}

  private static final class Repeats {
    private final Usage.Counter executions = new Usage.Counter();
    private int most;
  }

  RecordedStatement(String text, String pattern) {
    this.text = text;
    this.pattern = pattern;
  }

  /** What all its executions have in common. */
  public String pattern() {
    return pattern;
  }

  /** The text of its first execution, with that one's literals. */
  public String text() {
    return text;
  }

  /** Returns whether binds of this shape are new, and so have to be judged. */
  synchronized boolean add(Site site, String callers, String test, String shape) {
    boolean isNew = !byShape.containsKey(shape);
    boolean fits = !isNew || byShape.size() < MOST_SHAPES;
    missedShapes |= !fits;
    byShape
        .computeIfAbsent(fits ? shape : "", any -> new Usage.Counter())
        .add(site, callers, test, 1);
    return isNew && fits;
  }

  /** Returns whether it is clearly the deepest so far, and so has to be judged. */
  synchronized boolean addOffset(double depth) {
    boolean isDeeper = depth > DEEPER * deepestOffset;
    deepestOffset = isDeeper ? depth : deepestOffset;
    return isDeeper;
  }

  /** Returns what is new about these values, if anything is. */
  synchronized Optional<Sample.Novelty> addValues(int[] hashes) {
    boolean isRecent = !values.addRecent(hashes);
    return values.add(hashes)
        ? Optional.of(Sample.Novelty.EARLY_VALUE)
        : Optional.of(Sample.Novelty.LATE_VALUE).filter(any -> !isRecent);
  }

  void markSampled() {
    hasSample = true;
  }

  /** It is false only while a thread is still noting its first execution. */
  public boolean hasSample() {
    return hasSample;
  }

  void missValues() {
    missedValues = true;
  }

  /** Whether an execution that might have another plan was not kept, for want of room. */
  public boolean lacksSamples() {
    return missedShapes || (missedValues && valuesMayMatter);
  }

  /** It is true until the judge has found that its tables serve every value alike. */
  public boolean valuesMayMatter() {
    return valuesMayMatter;
  }

  public boolean valuesAreKnownToMatter() {
    return valuesAreKnownToMatter;
  }

  public void setValuesMatter(boolean matter) {
    valuesMayMatter = matter;
    valuesAreKnownToMatter = matter;
  }

  synchronized void addRepeat(
      Site site, String callers, Site loop, String test, Call.Repeat repeat) {
    Repeats known = repeats.computeIfAbsent(loop, any -> new Repeats());
    known.executions.add(site, callers, test, repeat.untold());
    known.most = Math.max(known.most, repeat.times());
  }

  public synchronized Usage usage() {
    return usage(byShape.keySet());
  }

  /** That of the executions with binds of these shapes. */
  public synchronized Usage usage(Set<String> shapes) {
    return shapes.stream()
        .flatMap(shape -> Stream.ofNullable(byShape.get(shape)))
        .map(Usage.Counter::usage)
        .reduce(Usage::plus)
        .orElseGet(this::usage);
  }

  public synchronized List<Repetition> repetitions() {
    return repeats.entrySet().stream()
        .map(
            next ->
                new Repetition(
                    next.getKey(), next.getValue().most, next.getValue().executions.usage()))
        .toList();
  }
}
