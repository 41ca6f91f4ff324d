package io.github.planfacts.report.evidence;

/** Is notified of each test of a run when that test has ended. */
public interface ResultListener {
  void onResult(TestRecord test, Journal evidence);
}
