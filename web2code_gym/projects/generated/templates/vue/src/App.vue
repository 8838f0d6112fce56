<script setup lang="ts">
import AppHeader from "./components/AppHeader.vue";
</script>

<template>
  <AppHeader />
  <main class="container"><RouterView /></main>
  <footer class="muted">© [[ words.brand ]]</footer>
</template>
