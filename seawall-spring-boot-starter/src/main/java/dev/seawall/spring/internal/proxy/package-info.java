/** Makes proxies that keep the class of their target. */
@NullMarked
package dev.seawall.spring.internal.proxy;

import org.jspecify.annotations.NullMarked;
