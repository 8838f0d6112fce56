<script setup lang="ts">
import { computed, ref } from "vue";
import AppBadge from "../components/AppBadge.vue";
import AppCard from "../components/AppCard.vue";
import { items } from "../data";

const query = ref("");
const shown = computed(() => items.filter((item) => item.name.toLowerCase().includes(query.value.toLowerCase())));
</script>

<template>
  <section>
    <h2>[[ words.catalog[1] ]]</h2>
    <input v-model="query" class="input" placeholder="[[ words.search ]]" />
    <div class="catalog">
      <AppCard v-for="item in shown" :key="item.name">
        <h3>{{ item.name }} <span>[[ words.currency ]]{{ item.price }}</span></h3>
        <p class="muted">{{ item.summary }}</p>
        <div class="tags"><AppBadge v-for="tag in item.tags" :key="tag" :label="tag" /></div>
      </AppCard>
    </div>
    <p v-if="shown.length === 0" class="muted">[[ words.empty ]]</p>
  </section>
</template>

<style scoped>
[% include "shared/catalog.css" %]
</style>
