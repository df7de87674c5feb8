package dev.seawall.internal.codec.value;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * One cache's limits on values.
 *
 * @param maxBytes the largest encoded value, before compression
 * @param compressAbove the largest encoded value that is stored as it is
 * @param allowedClasses classes that may appear besides the declared ones
 * @param allowedPackages packages, with their subpackages, whose classes may appear too
 */
public record ValueSettings(
        int maxBytes, int compressAbove, Set<Class<?>> allowedClasses, Set<String> allowedPackages) {
    /** Redis takes strings of up to 512 MiB, and an entry has a header. */
    static final int LARGEST = 511 << 20;

    private static final Pattern PACKAGE =
            Pattern.compile("\\p{javaJavaIdentifierPart}+(\\.\\p{javaJavaIdentifierPart}+)*");

    public ValueSettings {
        if (maxBytes < 1 || maxBytes > LARGEST) {
            throw new IllegalArgumentException(
                    "maxValueBytes is " + maxBytes + ". Set it between 1 and " + LARGEST + " (511 MiB).");
        }
        if (compressAbove < 0) {
            throw new IllegalArgumentException("compressAbove is " + compressAbove
                    + ". Set it to 0 or more; Integer.MAX_VALUE turns compression off.");
        }
        allowedClasses = Set.copyOf(allowedClasses);
        allowedPackages = Set.copyOf(allowedPackages);
        for (String name : allowedPackages) {
            if (!PACKAGE.matcher(name).matches()) {
                throw new IllegalArgumentException("allowPackages was given \"" + name
                        + "\". Name a package, such as \"com.example.shop\"; its subpackages are included.");
            }
        }
    }

    public static ValueSettings defaults() {
        return new ValueSettings(8 << 20, 1024, Set.of(), Set.of());
    }
}
