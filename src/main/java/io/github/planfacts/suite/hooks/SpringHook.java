package io.github.planfacts.suite.hooks;

import io.github.planfacts.suite.judging.SuiteAudit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;

/** Has the data sources of each test context recorded. Spring finds it in spring.factories. */
public final class SpringHook implements ContextCustomizerFactory {
  @Override
  public @Nullable ContextCustomizer createContextCustomizer(
      Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
    return JvmAudit.running().map(Customizer::new).orElse(null);
  }

  /** It is equal for all test classes, so they share the contexts that they shared before. */
  private record Customizer(SuiteAudit audit) implements ContextCustomizer {
    @Override
    public void customizeContext(
        ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
      context.addApplicationListener(
          new SpringHibernate(audit.recorder(), context.getBeanFactory()));
      // As a bean without an order it comes after the binding of a pool's properties.
      if (context.getBeanFactory() instanceof BeanDefinitionRegistry registry) {
        RootBeanDefinition definition =
            new RootBeanDefinition(
                SpringDataSources.class,
                () -> new SpringDataSources(audit, context.getBeanFactory()));
        definition.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
        registry.registerBeanDefinition(SpringDataSources.class.getName(), definition);
      }
    }
  }
}
