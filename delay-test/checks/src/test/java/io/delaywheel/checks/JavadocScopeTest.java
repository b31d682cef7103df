package io.delaywheel.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JavadocScopeTest {
    private static final String POM = """
            <project xmlns="http://maven.apache.org/POM/4.0.0"><build><plugins><plugin>
              <artifactId>maven-javadoc-plugin</artifactId>
              <configuration>
                <excludePackageNames>*.internal:*.internal.*</excludePackageNames>
                <sourceFileExcludes><exclude>**/api/Hidden.java</exclude></sourceFileExcludes>
              </configuration>
            </plugin></plugins></build></project>
            """;

    @ParameterizedTest
    @CsvSource({
        "io/example/api/Shown.class, true",
        "io/example/api/Hidden$Nested.class, false",
        "io/example/internal/Type.class, false",
        "io/example/internal/one/Type.class, false",
        "io/example/internal/one/two/Type.class, false",
        "io/example/internals/Type.class, true"
    })
    void coversWhatThePomDoesNotExclude(String classFile, boolean covered, @TempDir Path folder) throws IOException {
        JavadocScope scope = new JavadocScope(Files.writeString(folder.resolve("pom.xml"), POM));

        assertThat(scope.covers(classFile)).isEqualTo(covered);
    }
}
