package io.delaywheel.test.internal;

import io.delaywheel.test.AutoConfigureLocalBroker;
import io.delaywheel.test.broker.LocalBroker;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotatedBeanDefinitionReader;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.MergedContextConfiguration;

/** Sets a context up for {@link AutoConfigureLocalBroker}. */
record LocalBrokerCustomizer(boolean ownSchema) implements ContextCustomizer {

    @Override
    public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
        LocalBrokerSettings.apply(context, LocalBroker.shared());
        TestSchema schema = TestSchema.of(ownSchema);
        context.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource("delayTestSchema", schema.settings()));
        new AnnotatedBeanDefinitionReader((BeanDefinitionRegistry) context.getBeanFactory(), context.getEnvironment())
                .registerBean(LocalBrokerBeans.class, "delayLocalBrokerBeans", () -> new LocalBrokerBeans(schema));
    }
}
