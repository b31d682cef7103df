package io.delaywheel.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ManualTest {

    private static final String README_HOST = "delay-test/hosts/readme/";

    private final Checkout checkout = Checkout.here();
    private final List<String> pages = checkout.files("[^/]*\\.md|docs/.*\\.md|samples/.*\\.md");

    @Test
    void everyJavaBlockStandsInACompiledFile() {
        List<String> sources = checkout.files(".*/src/(main|test)/(java|kotlin)/.*\\.(java|kt)").stream()
                .map(file -> Excerpt.bare(checkout.read(file)))
                .toList();
        List<Excerpt> blocks = pages.stream()
                .flatMap(page -> blocks(page, "(?:java|kotlin)").stream())
                .toList();

        assertThat(blocks)
                .isNotEmpty()
                .filteredOn(block -> sources.stream().noneMatch(block::isIn))
                .as("Java blocks that stand in no sample or test; see CONTRIBUTING.md")
                .isEmpty();
    }

    @Test
    void theReadmesSnippetAndExampleAreThoseOfTheFirstHost() {
        String pom = withoutSpace(checkout.read(README_HOST + "pom.xml"));
        String dependencies =
                pom.substring(pom.indexOf("</description>") + "</description>".length(), pom.indexOf("<build>"));
        String orders = Excerpt.bare(checkout.read(README_HOST + "src/main/java/example/readme/Orders.java"));

        assertThat(withoutSpace(blocks("README.md", "xml").get(0).text())).isEqualTo(dependencies);
        assertThat(withoutSpace(checkout.read("delay-test/hosts/readme-boot3/pom.xml")))
                .contains(dependencies.replace("boot4", "boot"));
        assertThat(Excerpt.bare(blocks("README.md", "java").get(0).text()))
                .isEqualTo(orders.substring(orders.indexOf("\0@\0Service")));
    }

    @Test
    void everyXmlBlockOfTheManualStandsInAHost() {
        String version = checkout.read("pom.xml").replaceFirst("(?s).*?<version>(.*?)</version>.*", "$1");
        List<String> poms = checkout.files("delay-test/hosts/.*pom\\.xml").stream()
                .map(file -> withoutSpace(checkout.read(file).replace("@project.version@", version)))
                .toList();

        assertThat(checkout.files("docs/.*\\.md").stream().flatMap(page -> blocks(page, "xml").stream()))
                .isNotEmpty()
                .allMatch(block -> poms.stream().anyMatch(pom -> pom.contains(withoutSpace(block.text()))));
    }

    @Test
    void everyLinkLeadsToAFileAndToItsHeading() {
        Pattern link = Pattern.compile("]\\((?![a-z]+:)([^)#\\s]*)(?:#([^)]+))?\\)");
        for (String page : pages) {
            link.matcher(checkout.read(page)).results().forEach(found -> {
                Path from = checkout.root().resolve(page);
                Path target = found.group(1).isEmpty() ? from : from.resolveSibling(found.group(1));
                assertThat(target).as("a link of %s", page).exists();
                if (found.group(2) != null) {
                    assertThat(anchors(target))
                            .as("the headings of %s, for %s", target, page)
                            .contains(found.group(2));
                }
            });
        }
    }

    private List<String> anchors(Path page) {
        return checkout.read(page.toString())
                .lines()
                .filter(line -> line.matches("#+ .*"))
                .map(line -> line.replaceFirst("#+ ", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    @Test
    void anExcerptMayDifferOnlyInLayoutCommentsAndGaps() {
        String source = Excerpt.bare("int a = 1; /* int d = 4; */ String b = \"x // y\"; // note\nint c = 3;");

        assertThat(List.of("int a=1;\n  String b // why\n= \"x // y\";", "int a = 1;\n// ...\nint c = 3;"))
                .allMatch(text -> new Excerpt("page", text).isIn(source));
        assertThat(List.of(
                        "int a = 2;",
                        "int d = 4;",
                        "nt a = 1;",
                        "String b = \"x // z\";",
                        "int a = 1; int c = 3;",
                        "int c = 3;\n// ...\nint a = 1;"))
                .noneMatch(text -> new Excerpt("page", text).isIn(source));
    }

    private List<Excerpt> blocks(String page, String language) {
        return Excerpt.of(page, checkout.read(page), language);
    }

    private static String withoutSpace(String xml) {
        return xml.replaceAll("(?s)<!--.*?-->|\\s", "");
    }
}
