package io.delaywheel.checks;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.asm.ClassReader;

/** What the release's Javadoc jars show, and the names of its auto-configurations. */
final class ReleasedApi {
    private final Build release = Build.ofRelease();
    private final Path scratch;
    private final Set<String> classFiles;

    /** @param scratch a folder for jars */
    ReleasedApi(Path scratch) throws IOException {
        this.scratch = scratch;
        // The release's own POM, so that the checkout cannot take a type out of the API by excluding it.
        JavadocScope javadoc = new JavadocScope(Build.RELEASE.resolve("pom.xml"));
        classFiles = release.files().keySet().stream()
                .filter(file -> file.endsWith(".class"))
                .filter(javadoc::covers)
                .filter(this::isVisible)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private boolean isVisible(String classFile) {
        boolean isPublic = Modifier.isPublic(new ClassReader(release.files().get(classFile)).getAccess());
        int nested = classFile.lastIndexOf('$');
        return isPublic && (nested < 0 || isVisible(classFile.substring(0, nested) + ".class"));
    }

    Set<String> classFiles() {
        return classFiles;
    }

    /** A line for each change that would stop a user's code from linking, compiling or starting. */
    List<String> breaksIn(Build build) throws IOException {
        return Stream.concat(changedTypes(build), lostAutoConfigurations(build)).toList();
    }

    private Stream<String> changedTypes(Build build) throws IOException {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.setNoAnnotations(true);
        options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
        options.setOldClassPath(classPath(release, "release"));
        options.setNewClassPath(classPath(build, "build"));
        // Supertypes from an optional library and from the broker, which this module has not.
        options.getIgnoreMissingClasses()
                .setIgnoreMissingClassRegularExpression(List.of(
                        Pattern.compile("org\\.springframework\\.(integration|messaging)\\..*"),
                        Pattern.compile("org\\.apache\\.pulsar\\.broker\\..*")));
        return new JarArchiveComparator(options)
                .compare(api(release, "release"), api(build, "build")).stream().flatMap(ApiBreaks::of);
    }

    private JApiCmpArchive api(Build build, String name) throws IOException {
        Path jar = build.pack(Files.createTempFile(scratch, name + "-api", ".jar"), classFiles::contains);
        return new JApiCmpArchive(jar.toFile(), name);
    }

    private List<String> classPath(Build build, String name) throws IOException {
        Path jar = build.pack(Files.createTempFile(scratch, name, ".jar"), file -> file.endsWith(".class"));
        return Stream.concat(
                        Stream.of(jar.toString()),
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator)))
                .toList();
    }

    /** Users name them to exclude them, or to order their own. */
    private Stream<String> lostAutoConfigurations(Build build) {
        return release.files().keySet().stream()
                .filter(file -> file.endsWith(".imports"))
                .flatMap(file -> release.lines(file).stream()
                        .filter(line -> !line.isBlank() && !line.startsWith("#"))
                        .filter(name -> !build.lines(file).contains(name)
                                || !build.files().containsKey(name.replace('.', '/') + ".class")))
                .distinct()
                .map(name -> name + ": AUTO_CONFIGURATION_REMOVED");
    }
}
