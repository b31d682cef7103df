package io.delaywheel.checks;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;

/** The classes of the library, found by scanning, so that a check also meets those that are new or have moved. */
final class Product {
    static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.delaywheel");

    private static final JavadocScope JAVADOC =
            new JavadocScope(Checkout.here().root().resolve("pom.xml"));

    private Product() {}

    /** Whether a type is public and in the Javadoc jars. */
    static boolean isOpenToUsers(JavaClass type) {
        return type.getName().startsWith("io.delaywheel.")
                && JAVADOC.covers(type.getName().replace('.', '/') + ".class")
                && type.getModifiers().contains(JavaModifier.PUBLIC);
    }
}
