package io.delaywheel.compatibility;

import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Enumeration;

/** Takes all of Delaywheel, its migrations included, from the release's jar, and shares every other library. */
final class ReleaseLoader extends URLClassLoader {
    private static final Path JAR = Path.of("../target/release/delay-core.jar");

    ReleaseLoader() {
        super("release", new URL[] {jar()}, ReleaseLoader.class.getClassLoader());
    }

    private static URL jar() {
        if (!Files.exists(JAR)) {
            throw new IllegalStateException("The release is not built. Run .ci/release, or build with -Pci.");
        }
        try {
            return JAR.toAbsolutePath().normalize().toUri().toURL();
        } catch (MalformedURLException e) {
            throw new IllegalStateException(e);
        }
    }

    static boolean isOurs(String classOrResource) {
        return classOrResource.replace('/', '.').startsWith("io.delaywheel.");
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!isOurs(name)) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }

    @Override
    public URL getResource(String name) {
        return isOurs(name) ? findResource(name) : super.getResource(name);
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        return isOurs(name) ? findResources(name) : super.getResources(name);
    }
}
