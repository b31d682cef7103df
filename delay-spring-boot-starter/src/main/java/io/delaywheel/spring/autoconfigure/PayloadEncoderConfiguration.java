package io.delaywheel.spring.autoconfigure;

import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.spring.internal.host.SpringPulsarBeans;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The {@link PayloadEncoder}. It stays when the wheel is switched off, since compacted reads take its schemas. */
@Configuration(proxyBeanMethods = false)
class PayloadEncoderConfiguration {

    @Bean
    @ConditionalOnMissingBean
    PayloadEncoder delayPayloadEncoder(ConfigurableListableBeanFactory beans) {
        SpringPulsarBeans host = new SpringPulsarBeans(beans);
        return new PayloadEncoder(host::schema).withJsonSchemas(host::jsonSchema);
    }
}
