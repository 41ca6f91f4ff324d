package io.github.planfacts.suite.hooks;

import io.github.planfacts.suite.judging.SuiteAudit;
import io.github.planfacts.suite.recording.RecordingConnection;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.sql.Connection;
import java.util.Arrays;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.RawTargetAccess;
import org.springframework.aop.framework.AopConfigException;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ApplicationContextEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.InfrastructureProxy;
import org.springframework.util.ReflectionUtils;

/** Has the data sources of one context recorded. Each keeps its class, and is never closed. */
final class SpringDataSources
    implements BeanPostProcessor, ApplicationListener<ApplicationContextEvent> {
  /** The fields in which Spring's lazy and routing sources keep the targets that they will ask. */
  private static final List<String> TARGETS =
      List.of(
          "targetDataSource",
          "readOnlyDataSource",
          "resolvedDefaultDataSource",
          "resolvedDataSources");

  /**
   * Makes Spring take a proxy and its target for the same resource of a transaction. Without raw
   * access, a proxy would give itself in place of its target.
   */
  public interface SameResource extends InfrastructureProxy, RawTargetAccess {
    @Override
    Object getWrappedObject();
  }

  private final SuiteAudit audit;
  private final ConfigurableListableBeanFactory beans;
  private final Set<String> seen = ConcurrentHashMap.newKeySet();
  private final Map<String, DataSource> unwrapped = new ConcurrentHashMap<>();
  private final Map<DataSource, DataSource> ofTargets =
      Collections.synchronizedMap(new IdentityHashMap<>());
  private final Runnable inspection = this::inspect;

  SpringDataSources(SuiteAudit audit, ConfigurableListableBeanFactory beans) {
    this.audit = audit;
    this.beans = beans;
    audit.inspections().add(inspection);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (!(bean instanceof DataSource source)) {
      return bean;
    }
    seen.add(name);
    if (needsNoRecording(source)) {
      return bean;
    }
    recordTargets(source);
    Optional<DataSource> proxy = proxy(source, true);
    if (proxy.isEmpty() && isDeclaredByInterface(name)) {
      proxy = proxy(source, false);
    }
    if (proxy.isEmpty()) {
      unwrapped.put(name, source);
    }
    return proxy.orElse(source);
  }

  @Override
  public void onApplicationEvent(ApplicationContextEvent event) {
    if (event instanceof ContextRefreshedEvent) {
      // A bean that is registered ready-made, or that a post-processor needs, passes none of them.
      for (String name : beans.getBeanNamesForType(DataSource.class, false, false)) {
        if (!seen.contains(name) && beans.getSingleton(name) instanceof DataSource source) {
          unwrapped.put(name, source);
        }
      }
      unwrapped.values().forEach(this::recordTargets);
    } else if (event instanceof ContextClosedEvent) {
      // A context that is replaced takes its pool with it, and perhaps its container.
      inspect();
      audit.inspections().remove(inspection);
      audit.lastChance();
    }
  }

  private void inspect() {
    unwrapped.forEach(
        (name, source) -> {
          if (recordTargets(source) || !isCovered(source)) {
            audit
                .recorder()
                .cannotSee(
                    "the statements of the bean " + name,
                    "The audit could not wrap this data source, as its class is final or it was made before the other beans. Start its URLs with jdbc:planfacts:.");
          }
        });
  }

  /** Whether each connection that it can give comes from a source that needs nothing more. */
  private static boolean isCovered(DataSource source) {
    if (needsNoRecording(source)) {
      return true;
    }
    List<DataSource> own =
        targetFields(source).flatMap(field -> DataSources.in(source, field)).toList();
    List<DataSource> inner = own.isEmpty() ? DataSources.inside(source) : own;
    return !inner.isEmpty() && inner.stream().allMatch(SpringDataSources::isCovered);
  }

  private static boolean needsNoRecording(DataSource source) {
    return source instanceof RecordingConnection.Recorded
        || DataSources.isNotOurs(source)
        || source.getClass().getName().startsWith("org.springframework.jdbc.datasource.embedded.");
  }

  private boolean isDeclaredByInterface(String name) {
    return beans.containsBeanDefinition(name)
        && Optional.ofNullable(beans.getMergedBeanDefinition(name).getResolvableType().resolve())
            .filter(Class::isInterface)
            .isPresent();
  }

  /**
   * Records below a lazy or routing source too, where the settings that it makes can be seen. Only
   * Spring's working copy of the targets changes, and never a map that the application gave it.
   *
   * @return whether any target was new
   */
  private boolean recordTargets(DataSource source) {
    boolean isNew = false;
    for (Field field : targetFields(source).toList()) {
      try {
        if (DataSources.in(source, field).anyMatch(target -> !isCovered(target))) {
          isNew = true;
          recordIn(source, field);
        }
      } catch (ConcurrentModificationException | ArrayIndexOutOfBoundsException ignored) {
        // Another thread is setting the targets, and the next connection finds them.
      }
    }
    return isNew;
  }

  @SuppressWarnings("unchecked") // The type of AbstractRoutingDataSource's own field.
  private void recordIn(DataSource source, Field field) {
    Object targets = DataSources.read(source, field);
    if (targets instanceof DataSource one) {
      ReflectionUtils.setField(field, source, recorded(one));
    } else if (targets != null) {
      ((Map<Object, DataSource>) targets).replaceAll((key, target) -> recorded(target));
    }
  }

  private static Stream<Field> targetFields(DataSource source) {
    return DataSources.fields(source)
        .filter(field -> field.getDeclaringClass().getName().startsWith("org.springframework."))
        .filter(field -> TARGETS.contains(field.getName()));
  }

  private DataSource recorded(DataSource target) {
    if (needsNoRecording(target)) {
      return target;
    }
    recordTargets(target);
    return ofTargets.computeIfAbsent(target, any -> proxy(target, true).orElse(target));
  }

  /** It is empty if the class is to be kept, and cannot be. */
  private Optional<DataSource> proxy(DataSource source, boolean keepsClass) {
    if (keepsClass && !canBeExtended(source.getClass())) {
      return Optional.empty();
    }
    ProxyFactory factory = new ProxyFactory(source);
    factory.addInterface(RecordingConnection.Recorded.class);
    factory.addInterface(SameResource.class);
    factory.setProxyTargetClass(keepsClass);
    Interceptor interceptor = new Interceptor(source);
    factory.addAdvice(interceptor);
    try {
      DataSource proxy = (DataSource) factory.getProxy(source.getClass().getClassLoader());
      interceptor.fields = new SharedFields(source, proxy);
      return Optional.of(proxy);
    } catch (AopConfigException withoutAVisibleConstructor) {
      return Optional.empty();
    }
  }

  /** A subclass cannot pass on a final method, which would then see none of the pool's fields. */
  private static boolean canBeExtended(Class<?> type) {
    return !Modifier.isFinal(type.getModifiers())
        && !type.isSealed()
        && Stream.of(type.getMethods())
            .noneMatch(
                method ->
                    Modifier.isFinal(method.getModifiers())
                        && method.getName().equals("getConnection"));
  }

  private final class Interceptor implements MethodInterceptor {
    private final DataSource source;
    private final Loans loans;
    private final boolean hasTargets;
    private volatile @Nullable SharedFields fields;

    Interceptor(DataSource source) {
      this.source = source;
      this.loans = new Loans(source, audit.recorder());
      this.hasTargets = targetFields(source).findAny().isPresent();
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
      String name = call.getMethod().getName();
      if (name.equals("getWrappedObject")) {
        return source instanceof InfrastructureProxy own ? own.getWrappedObject() : source;
      }
      if (name.equals("close")) {
        audit.lastChance();
      } else if (name.equals("getConnection") && hasTargets) {
        recordTargets(source);
      } else if (name.equals("getConnectionAsync") || name.equals("createConnectionBuilder")) {
        audit
            .recorder()
            .cannotSee(
                "the statements on a connection from " + name,
                "The audit cannot wrap it. Start the data source's URL with jdbc:planfacts:.");
      }
      // A source must know its own connection, as when it is asked whether to close that.
      Object[] arguments = call.getArguments();
      Arrays.setAll(arguments, index -> RecordingConnection.unwrapped(arguments[index]));
      share();
      try {
        Object result = call.proceed();
        return call.getMethod().getReturnType() == Connection.class
                && result instanceof Connection connection
            ? loans.recorded(connection, arguments)
            : result;
      } finally {
        share();
      }
    }

    private void share() {
      SharedFields known = fields;
      if (known != null) {
        known.share();
      }
    }
  }
}
