package io.github.planfacts.sql.capture;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** A captured plan in little memory. It gives the same object for as long as anyone holds that. */
public final class StoredPlan {
  private final PackedJson json;
  private final PlanOrigin origin;
  private WeakReference<@Nullable Plan> unpacked = new WeakReference<>(null);

  StoredPlan(PackedJson json, PlanOrigin origin) {
    this.json = json;
    this.origin = origin.withJson("");
  }

  PackedJson json() {
    return json;
  }

  /** The origin, without its JSON. */
  PlanOrigin origin() {
    return origin;
  }

  public synchronized Plan plan() {
    Plan plan = unpacked.get();
    if (plan == null) {
      String text = json.text();
      plan = Plan.fromJson(text).from(origin.withJson(text));
      unpacked = new WeakReference<>(plan);
    }
    return plan;
  }
}
