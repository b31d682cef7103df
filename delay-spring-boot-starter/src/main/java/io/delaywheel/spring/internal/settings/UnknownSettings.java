package io.delaywheel.spring.internal.settings;

import static java.util.stream.Collectors.toSet;

import io.delaywheel.internal.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Warns of each setting under {@code delay} that no {@link ConfigurationProperties} bean asked for. It does not fail the
 * start, because the application may keep settings of its own there.
 */
public final class UnknownSettings implements ConfigurationPropertiesBindHandlerAdvisor, SmartInitializingSingleton {

    private static final Logger log = LoggerFactory.getLogger(UnknownSettings.class);
    private static final int MAX_TYPOS = 2;

    private final ListableBeanFactory beans;
    private final Environment environment;
    private final Set<ConfigurationPropertyName> known = ConcurrentHashMap.newKeySet();

    public UnknownSettings(ListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.environment = environment;
    }

    @Override
    public BindHandler apply(BindHandler parent) {
        return new AbstractBindHandler(parent) {
            @Override
            public <T> Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
                if (DelayProperties.PREFIX.isAncestorOf(name)) {
                    known.add(name);
                }
                return super.onStart(name, target, context);
            }
        };
    }

    @Override
    public void afterSingletonsInstantiated() {
        bindLazyBeans();
        Set<ConfigurationPropertyName> unknown = new TreeSet<>();
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource names) {
                List<ConfigurationPropertyName> given = names.stream()
                        .filter(DelayProperties.PREFIX::isAncestorOf)
                        .toList();
                if (source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource) {
                    checkVariables(given, source);
                } else {
                    given.stream().filter(name -> !isKnown(name)).forEach(unknown::add);
                }
            }
        }
        for (ConfigurationPropertyName name : unknown) {
            log.warn(
                    "The setting {} is unknown, and has no effect on Delaywheel. {}",
                    Text.quote(name),
                    nearest(name)
                            .map(meant -> "Did you mean " + Text.quote(meant) + "?")
                            .orElse("Correct or remove it."));
        }
    }

    private void bindLazyBeans() {
        for (String name : beans.getBeanDefinitionNames()) {
            ConfigurationProperties found = beans.findAnnotationOnBean(name, ConfigurationProperties.class, false);
            if (found != null && (found.prefix() + ".").startsWith(DelayProperties.PREFIX + ".")) {
                beans.getBean(name);
            }
        }
    }

    /** The binder never asks for the elements of a list that another source overrides. */
    private boolean isKnown(ConfigurationPropertyName name) {
        return known.contains(name)
                || IntStream.range(0, name.getNumberOfElements())
                        .anyMatch(i -> name.isNumericIndex(i)
                                && known.contains(name.chop(i))
                                && !known.contains(name.chop(i + 1)));
    }

    /** An underscore may stand for a dot or a dash, and a variable that resembles no setting is someone else's. */
    private void checkVariables(List<ConfigurationPropertyName> variables, ConfigurationPropertySource source) {
        if (variables.isEmpty()) {
            return;
        }
        Set<String> read = known.stream()
                .filter(name -> source.getConfigurationProperty(name) != null)
                .map(EnvironmentVariables::spell)
                .collect(toSet());
        for (ConfigurationPropertyName name : variables) {
            String variable = EnvironmentVariables.spell(name);
            EnvironmentVariables.inboxWithDots(name)
                    .ifPresent(inbox -> log.warn(
                            "The variable {} names the inbox {}, with a dot for each underscore. {}",
                            Text.quote(variable),
                            Text.quote(inbox),
                            EnvironmentVariables.INBOX_FORM));
            if (!isKnown(name) && !read.contains(variable)) {
                nearest(name)
                        .map(EnvironmentVariables::spell)
                        .filter(meant -> meant.matches("\\w+"))
                        .map(meant -> "Did you mean " + Text.quote(meant) + "?")
                        .or(() -> EnvironmentVariables.fixFor(name))
                        .ifPresent(fix -> log.warn(
                                "The variable {} is unknown, and has no effect on Delaywheel. {}",
                                Text.quote(variable),
                                fix));
            }
        }
    }

    private Optional<ConfigurationPropertyName> nearest(ConfigurationPropertyName name) {
        return known.stream()
                .filter(candidate -> distance(name, candidate) <= MAX_TYPOS)
                .min(Comparator.<ConfigurationPropertyName>comparingInt(candidate -> distance(name, candidate))
                        .thenComparing(Comparator.naturalOrder()));
    }

    /** How many letters must be added, removed or replaced to turn one name into the other. */
    private static int distance(ConfigurationPropertyName from, ConfigurationPropertyName to) {
        String a = letters(from);
        String b = letters(to);
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 0; i < a.length(); i++) {
            int[] next = new int[row.length];
            next[0] = i + 1;
            for (int j = 0; j < b.length(); j++) {
                int replace = row[j] + (a.charAt(i) == b.charAt(j) ? 0 : 1);
                next[j + 1] = Math.min(replace, Math.min(row[j + 1], next[j]) + 1);
            }
            row = next;
        }
        return row[b.length()];
    }

    private static String letters(ConfigurationPropertyName name) {
        return name.toString().replaceAll("[^\\p{Alnum}]", "");
    }
}
