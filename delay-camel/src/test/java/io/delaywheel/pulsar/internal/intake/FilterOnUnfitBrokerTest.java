package io.delaywheel.pulsar.internal.intake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.delaywheel.test.broker.LocalBroker;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("ci")
class FilterOnUnfitBrokerTest {

    /** The filter is made to call a method that no broker has, which spares a download of an old one. */
    @Test
    void aBrokerThatLacksWhatTheFilterCallsDoesNotStart(@TempDir Path filters) throws Exception {
        Path nar = filters.resolve("filter.nar");
        pack(nar);
        rename(nar, "io/delaywheel/broker/Hazards.class", "isShadowReplicated", "isShadowDuplicated");

        assertThatIllegalStateException()
                .isThrownBy(() -> LocalBroker.builder()
                        .setting("entryFilterNames", "delaywheel")
                        .setting("entryFiltersDirectory", filters)
                        .start()
                        .close())
                .withMessageContaining("The broker exited")
                .withMessageContaining("The delaywheel filter cannot work on this broker")
                .withMessageContaining("PersistentTopic.isShadowDuplicated. ")
                .withMessageContaining("entryFilterNames");
    }

    private static void pack(Path nar) throws Exception {
        URL definition = FilterOnUnfitBrokerTest.class.getResource("/META-INF/services/entry_filter.yml");
        if (definition.openConnection() instanceof JarURLConnection jar) {
            Files.copy(Path.of(jar.getJarFileURL().toURI()), nar);
        } else {
            String classes = Path.of(definition.toURI().resolve("../..")).toString();
            ToolProvider.findFirst("jar")
                    .orElseThrow()
                    .run(System.out, System.err, "cf", nar.toString(), "-C", classes, ".");
        }
    }

    private static void rename(Path nar, String classFile, String name, String ofSameLength) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(nar)) {
            Path file = zip.getPath(classFile);
            Files.writeString(file, Files.readString(file, ISO_8859_1).replace(name, ofSameLength), ISO_8859_1);
        }
    }
}
