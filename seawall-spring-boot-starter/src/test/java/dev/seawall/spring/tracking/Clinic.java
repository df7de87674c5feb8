package dev.seawall.spring.tracking;

import jakarta.persistence.Cacheable;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.CacheNamespace;
import org.apache.ibatis.annotations.One;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Result;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.mybatis.spring.SqlSessionTemplate;
import org.mybatis.spring.transaction.SpringManagedTransactionFactory;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;

/** An application with JPA and MyBatis, their second-level caches, and no eviction. */
@EnableAutoConfiguration
@EnableCaching
class Clinic {
    static final String TABLES = """
            create table owner (id bigint primary key, name varchar(100));
            create table pet (id bigint primary key, name varchar(100), owner_id bigint references owner);
            create index on pet (owner_id);
            create table breed (id bigint primary key, name varchar(100))""";

    @Bean
    SqlSessionFactory sessions(DataSource pool) {
        Configuration settings =
                new Configuration(new Environment("test", new SpringManagedTransactionFactory(), pool));
        settings.addMapper(Breeds.class);
        settings.addMapper(Owners.class);
        return new SqlSessionFactoryBuilder().build(settings);
    }

    @Bean
    SqlSessionTemplate mappers(SqlSessionFactory sessions) {
        return new SqlSessionTemplate(sessions);
    }

    public interface Owners {
        @Select("select name from owner where id = #{id}")
        String name(long id);

        @Update("update owner set name = #{name} where id = #{id}")
        void rename(@Param("id") long id, @Param("name") String name);

        @Select("select id from owner where id = #{id}")
        @Result(property = "name", column = "id", one = @One(select = "dev.seawall.spring.tracking.Clinic$Breeds.name"))
        Breed withNestedSelect(long id);
    }

    @CacheNamespace
    public interface Breeds {
        @Select("select name from breed where id = #{id}")
        String name(long id);
    }

    @Entity(name = "owner")
    static class Owner {
        @Id
        Long id;

        String name;

        @OneToMany(cascade = CascadeType.ALL)
        @JoinColumn(name = "owner_id")
        List<Pet> pets = new ArrayList<>();

        public Long getId() {
            return id;
        }

        List<String> petNames() {
            return pets.stream().map(pet -> pet.name).sorted().toList();
        }
    }

    @Entity(name = "pet")
    static class Pet {
        @Id
        Long id;

        String name;
    }

    @Entity(name = "breed")
    @Cacheable
    @Cache(usage = CacheConcurrencyStrategy.NONSTRICT_READ_WRITE)
    public static class Breed {
        @Id
        Long id;

        String name;
    }
}
