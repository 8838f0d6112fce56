<script setup lang="ts">
import AppCard from "../components/AppCard.vue";
import { stats } from "../data";
</script>

<template>
  <section class="stats">
    <AppCard v-for="{ label, value } in stats" :key="label">
      <p class="muted">{{ label }}</p>
      <strong>{{ value }}</strong>
    </AppCard>
  </section>
</template>

<style scoped>
[% include "shared/stats.css" %]
</style>
