package io.delaywheel.spring.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.pulsar.publish.DestinationSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** Holds the IDE metadata and the manual to the code. */
class SettingsMetadataTest {

    private static final Path MANUAL = Path.of("../docs/settings.md");

    @Test
    void everySettingIsDescribedForIdesAndInTheManual() throws IOException {
        String metadata =
                Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json"), UTF_8);
        String manual = Files.readString(MANUAL);
        List<Map<String, String>> all = JsonPath.read(metadata, "$.properties[*]");

        assertThat(all)
                .filteredOn(
                        setting -> setting.getOrDefault("sourceType", "").startsWith(DelayProperties.class.getName()))
                .hasSizeGreaterThan(20)
                .allSatisfy(setting -> {
                    assertThat(setting.get("description"))
                            .as(setting.get("name"))
                            .isNotBlank();
                    assertThat(manual).contains(setting.get("name"));
                });
    }

    @Test
    void theManualStatesTheTrueDefaults() throws IOException {
        Map<String, String> stated = Pattern.compile("(?m)^\\| `(delay\\.[\\w.-]+)` \\| `([^`]+)` \\|")
                .matcher(Files.readString(MANUAL))
                .results()
                .collect(Collectors.toMap(row -> row.group(1), row -> row.group(2)));

        DelayProperties bound = new Binder(new MapConfigurationPropertySource(stated))
                .bind("delay", DelayProperties.class)
                .get();

        assertThat(bound).hasNoNullFieldsOrPropertiesExcept("schema", "homeWheel");
        assertThat(bound.destinationDefaults()).hasNoNullFieldsOrProperties();
        assertThat(bound.engineSettings(Destination::of)).isEqualTo(EngineSettings.DEFAULTS);
        assertThat(bound.defaultDestinationSettings()).isEqualTo(DestinationSettings.DEFAULTS);
    }
}
