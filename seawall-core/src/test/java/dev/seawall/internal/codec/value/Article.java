package dev.seawall.internal.codec.value;

import jakarta.persistence.Basic;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;

/** The entity that {@link EnhancedEntityTest} enhances. It is not nested, so that it can be loaded on its own. */
@Entity
public class Article {
    @Id
    public long id;

    @Basic(fetch = FetchType.LAZY)
    public String body = "initial";

    public String body() {
        return body;
    }
}
