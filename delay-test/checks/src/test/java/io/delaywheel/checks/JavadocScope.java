package io.delaywheel.checks;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.springframework.util.AntPathMatcher;
import org.xml.sax.InputSource;

/** The source files that a root POM lets into the Javadoc jars. */
final class JavadocScope {
    private static final String SETTINGS =
            "/project/build/plugins/plugin[artifactId='maven-javadoc-plugin']/configuration/";

    private final AntPathMatcher paths = new AntPathMatcher();
    private final List<String> leftOut;

    JavadocScope(Path pom) {
        leftOut = Stream.concat(
                        words(pom, "excludePackageNames").map(JavadocScope::filesOf), words(pom, "sourceFileExcludes"))
                .toList();
    }

    /** A wildcard at either end of a package's name stands for any number of folders. */
    private static String filesOf(String packageName) {
        return packageName.replace('.', '/').replaceAll("^\\*|\\*$", "**") + "/*.java";
    }

    private static Stream<String> words(Path pom, String setting) {
        String inAnyNamespace = (SETTINGS + setting).replaceAll("(?<=[/\\[])(\\w+)", "*[local-name()='$1']");
        try {
            String text = XPathFactory.newDefaultInstance()
                    .newXPath()
                    .evaluate(inAnyNamespace, new InputSource(pom.toUri().toString()));
            return Stream.of(text.split("[:,;\\s]+")).filter(word -> !word.isEmpty());
        } catch (XPathExpressionException e) {
            throw new IllegalStateException("Cannot read " + pom, e);
        }
    }

    /** @param classFile a path in a jar */
    boolean covers(String classFile) {
        String source = classFile.replaceFirst("(\\$.*)?\\.class$", ".java");
        return leftOut.stream().noneMatch(pattern -> paths.match(pattern, source));
    }
}
