package io.github.planfacts.suite.hooks;

import static org.apache.commons.lang3.reflect.MethodUtils.invokeMethod;

import io.github.planfacts.suite.recording.SuiteRecorder;
import java.lang.reflect.Proxy;
import java.util.List;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;

/**
 * Tells the recorder who deletes and saves entities. It goes by reflection, since Hibernate 5, 6
 * and 7 have the same names for this but not the same types.
 */
record SpringHibernate(SuiteRecorder recorder, ConfigurableListableBeanFactory beans)
    implements ApplicationListener<ContextRefreshedEvent> {
  @Override
  public void onApplicationEvent(ContextRefreshedEvent event) {
    for (String api : List.of("jakarta", "javax")) {
      try {
        Class<?> factories = load(api + ".persistence.EntityManagerFactory");
        for (String name : beans.getBeanNamesForType(factories, false, false)) {
          if (beans.containsSingleton(name)) {
            listenTo(
                factories
                    .getMethod("unwrap", Class.class)
                    .invoke(
                        beans.getBean(name),
                        load("org.hibernate.engine.spi.SessionFactoryImplementor")));
          }
        }
      } catch (ReflectiveOperationException | RuntimeException ignored) {
        // There is no Hibernate of this kind. A write then counts for whoever queried before it.
      }
    }
  }

  private void listenTo(Object factory) throws ReflectiveOperationException {
    Object registry = invokeMethod(invokeMethod(factory, "getEventEngine"), "getListenerRegistry");
    for (String name : List.of("DELETE", "PERSIST", "MERGE")) {
      Object type = load("org.hibernate.event.spi.EventType").getField(name).get(null);
      Class<?> listeners = (Class<?>) invokeMethod(type, "baseListenerInterface");
      Object listener =
          Proxy.newProxyInstance(
              listeners.getClassLoader(),
              new Class<?>[] {listeners},
              (proxy, method, arguments) -> {
                if (method.getDeclaringClass() == Object.class) {
                  return method.invoke(name, arguments);
                }
                recorder.queuesAWrite(name.equals("DELETE"));
                return null;
              });
      load("org.hibernate.event.service.spi.EventListenerGroup")
          .getMethod("appendListener", Object.class)
          .invoke(invokeMethod(registry, "getEventListenerGroup", type), listener);
    }
  }

  private Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name, false, beans.getBeanClassLoader());
  }
}
