package io.delaywheel.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.internal.jdbc.Dialect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AdditionTest {

    private static final Path RESOURCES = Path.of("src/main/resources");

    /** A statement in any other form could be neither left out when it has run, nor missed when it has not. */
    @ParameterizedTest
    @EnumSource(Dialect.Kind.class)
    void eachScriptIsAnAdditionAndEachStatementCreatesOneKnownThing(Dialect.Kind kind) throws IOException {
        List<Path> scripts = Addition.of(kind).stream()
                .map(addition -> RESOURCES.resolve(addition.script(kind)))
                .toList();
        try (Stream<Path> files = Files.list(RESOURCES.resolve(Scripts.ADDITIONS.folder(kind)))) {
            assertThat(files).containsExactlyInAnyOrderElementsOf(scripts);
        }
        for (Path script : scripts) {
            assertThat(Files.readString(script).replaceAll("--.*", "").strip().split(";", 0))
                    .allSatisfy(statement ->
                            assertThat(SchemaObjects.createdBy(statement)).hasSize(1));
        }
    }
}
