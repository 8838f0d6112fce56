<script setup lang="ts">
import { ref } from "vue";
import AppButton from "../components/AppButton.vue";
import AppCard from "../components/AppCard.vue";

const email = ref("");
const status = ref<"idle" | "invalid" | "sent">("idle");

function submit() {
  status.value = /^\S+@\S+\.\S+$/.test(email.value) ? "sent" : "invalid";
}
</script>

<template>
  <section>
    <h2>[[ words.form[1] ]]</h2>
    <AppCard>
      <form class="signup" @submit.prevent="submit">
        <label>[[ words.email ]] <input v-model="email" class="input" :aria-invalid="status === 'invalid'" /></label>
        <AppButton type="submit">[[ words.submit ]]</AppButton>
        <p v-if="status === 'invalid'" class="error">[[ words.invalid ]]</p>
        <p v-if="status === 'sent'" class="success">[[ words.thanks ]] {{ email }}.</p>
      </form>
    </AppCard>
  </section>
</template>

<style scoped>
[% include "shared/form.css" %]
</style>
