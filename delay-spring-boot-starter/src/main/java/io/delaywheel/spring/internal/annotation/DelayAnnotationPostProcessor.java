package io.delaywheel.spring.internal.annotation;

import io.delaywheel.Destination;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AbstractBeanFactoryAwareAdvisingPostProcessor;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Checks every use of the annotations at start-up, and adds their advice to the bean's proxy. The advice goes last, and
 * so runs inside the transaction advice whatever order that was given. An ordered advisor could at best tie with it.
 */
@SuppressWarnings("serial") // never serialized
public final class DelayAnnotationPostProcessor extends AbstractBeanFactoryAwareAdvisingPostProcessor
        implements SmartInitializingSingleton {

    private final ConfigurableListableBeanFactory beans;
    private final DelayAdvisor plans;

    public DelayAnnotationPostProcessor(ConfigurableListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.plans = new DelayAdvisor(beans, environment);
        this.advisor = plans;
        // Listener post-processors come last, and keep the bean that they are shown.
        setOrder(LOWEST_PRECEDENCE - 1);
        setProxyTargetClass(environment.getProperty("spring.aop.proxy-target-class", Boolean.class, true));
    }

    /** The destinations that annotations name without an expression. */
    public List<Destination> literalDestinations() {
        return plans.literalDestinations();
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (bean instanceof AopInfrastructureBean || isAdvised(bean)) {
            return bean;
        }
        Class<?> type = ClassUtils.getUserClass(AopUtils.getTargetClass(bean));
        if (bean instanceof Advised proxy) {
            refuseUnimplemented(proxy, type);
        }
        Collection<AnnotatedMethod> methods = plans.prepare(type);
        if (methods.isEmpty()) {
            return bean;
        }
        boolean byInterface = Proxy.isProxyClass(bean.getClass())
                || (!isProxyTargetClass() && !AopUtils.isCglibProxy(bean) && type.getInterfaces().length > 0);
        if (!byInterface) {
            methods.forEach(method -> method.verify(method::checkOverridable));
        }
        Object proxy = super.postProcessAfterInitialization(bean, beanName);
        for (AnnotatedMethod method : methods) {
            method.verify(
                    Proxy.isProxyClass(proxy.getClass())
                            ? () -> checkExposed(method, proxy, type)
                            : method::checkOverridable);
        }
        return proxy;
    }

    /** A bean that is exposed under a second name comes by again. */
    private boolean isAdvised(@Nullable Object bean) {
        return bean instanceof Advised proxy
                && (proxy.indexOf(plans) >= 0 || isAdvised(AopProxyUtils.getSingletonTarget(proxy)));
    }

    @Override
    protected boolean isEligible(Class<?> targetClass) {
        return !plans.methodsOf(ClassUtils.getUserClass(targetClass)).isEmpty();
    }

    /** Also checks the beans that are lazy or scoped, and so have not been made yet. */
    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = beans.containsSingleton(name) ? null : beans.getType(name, false);
            if (type != null) {
                for (AnnotatedMethod method : plans.prepare(ClassUtils.getUserClass(type))) {
                    if (isProxyTargetClass()) {
                        method.verify(method::checkOverridable);
                    }
                }
            }
        }
        plans.resolveBeans();
        plans.checkSchemas();
    }

    private static void checkExposed(AnnotatedMethod annotated, Object proxy, Class<?> type) {
        if (Arrays.stream(proxy.getClass().getInterfaces())
                .flatMap(face -> Arrays.stream(face.getMethods()))
                .noneMatch(
                        method -> AopUtils.getMostSpecificMethod(method, type).equals(annotated.method()))) {
            throw new IllegalArgumentException("No proxy can intercept it: the bean is proxied by its interfaces, and"
                    + " none declares it. Declare it in one, or set spring.aop.proxy-target-class=true.");
        }
    }

    /** A proxy such as a Spring Data repository answers these methods itself, before the last advice is reached. */
    private static void refuseUnimplemented(Advised proxy, Class<?> type) {
        for (Class<?> face : proxy.getProxiedInterfaces()) {
            if (!face.isAssignableFrom(type) || proxy.getTargetSource().getTargetClass() == null) {
                AnnotatedMethod.allOf(face)
                        .forEach(method -> method.verify(() -> {
                            throw new IllegalArgumentException(
                                    "No proxy can intercept a method that no class implements."
                                            + " Move the annotation to the service that calls it.");
                        }));
            }
        }
    }
}
