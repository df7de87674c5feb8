/** A node's recent past, and what is wrong with it. The dashboard and the health indicators both ask here. */
@NullMarked
package dev.seawall.spring.internal.diagnosis;

import org.jspecify.annotations.NullMarked;
