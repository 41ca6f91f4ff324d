package io.github.planfacts.sql.capture;

import io.github.planfacts.sql.interceptor.ConnectionInterceptor;

/** What {@code SuiteRecorder} and {@code Callers} still name. It goes once they do not. */
public final class Proxies {
  public Proxies(Class<?> marker) {}

  public static Class<?> callerOfTheConnection() {
    return ConnectionInterceptor.caller();
  }
}
