package io.github.planfacts.measure;

import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.report.timing.Ratio;
import java.util.Collection;
import java.util.List;

/** A sweep's series, which measures each value when it is asked for. */
record LiveSeries(Sweep sweep, String unit, TestContext context) implements Series {
  @Override
  public String parameter() {
    return sweep.parameter();
  }

  @Override
  public List<Long> points() {
    return sweep.points();
  }

  @Override
  public boolean hasValuesBetween() {
    return true;
  }

  @Override
  public Collection<String> variants() {
    return sweep.at(points().get(0)).variants();
  }

  @Override
  public long buffers(String variant, long value) {
    return sweep.at(value).buffers(variant, context);
  }

  @Override
  public Comparison faster(String fast, String slow, long value) {
    return timing(value).faster(fast, slow);
  }

  @Override
  public void report(String first, String second, long value) {
    timing(value).report(first, second);
  }

  @Override
  public Ratio speedUp(String first, String second, long value) {
    return timing(value).compare(first, second);
  }

  @Override
  public double medianMillis(String variant, long value) {
    return timing(value).samples(variant).median();
  }

  private Timing timing(long value) {
    return sweep.at(value).timing(context);
  }
}
