package io.delaywheel.test.broker;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/** Installs the broker plug-in that is on the class path, as a jar or as a directory of classes. */
public final class EntryFilters {

    private static final String DEFINITION = "META-INF/services/entry_filter.yml";

    private EntryFilters() {}

    /** Describes a private broker that loads the entry filter of this name, such as {@code delaywheel}. */
    public static LocalBroker.Builder brokerWith(String name) {
        return LocalBroker.builder().setting("entryFilterNames", name).setting("entryFiltersDirectory", directory());
    }

    /** A directory that holds the filter, for the broker's setting {@code entryFiltersDirectory}. */
    public static Path directory() {
        URL definition = EntryFilters.class.getClassLoader().getResource(DEFINITION);
        if (definition == null) {
            throw new IllegalStateException(
                    "No entry filter is on the class path. Add a dependency on it, such as delay-broker-filter.");
        }
        try {
            Path directory = Files.createTempDirectory("delaywheel-filters-");
            Path nar = directory.resolve("filter.nar");
            directory.toFile().deleteOnExit();
            nar.toFile().deleteOnExit();
            pack(definition, nar);
            return directory;
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot pack the entry filter.", e);
        } catch (URISyntaxException e) {
            throw new IllegalStateException("Cannot find the entry filter's files at " + definition, e);
        }
    }

    private static void pack(URL definition, Path nar) throws IOException, URISyntaxException {
        if (definition.openConnection() instanceof JarURLConnection jar) {
            Files.copy(Path.of(jar.getJarFileURL().toURI()), nar);
            return;
        }
        String classes = Path.of(definition.toURI().resolve("../..")).toString();
        ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow(() -> new IOException("This is not a JDK."));
        if (tool.run(System.out, System.err, "cf", nar.toString(), "-C", classes, ".") != 0) {
            throw new IOException("The jar tool failed on " + classes);
        }
    }
}
